-- Keeps a record of known values, and takes a snapshot. With the argument "keep" it asks for contents itself.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (when)
import qualified Data.ByteString.Short as Short
import Foreign.StablePtr (newStablePtr)
import qualified Holdfast
import System.Environment (getArgs)

data Account = Account Short.ShortByteString String (Maybe Int) Bool {-# UNPACK #-} !Int {-# UNPACK #-} !Double

open :: Int -> IO Account
open one = do
  token <- evaluate (Short.pack (map (fromIntegral . (+ one) . fromEnum) ("gd`o,rdbqds" ++ replicate 89 'w')))
  name <- mapM (evaluate . toEnum . (+ one)) [103, 104]
  evaluate (Account token name (Just 1234567) True (negate (7316492058813 * one)) (fromIntegral one + 0.5))
{-# NOINLINE open #-}

main :: IO ()
main = do
  arguments <- getArgs
  when (arguments == ["keep"]) (Holdfast.keepContents True)
  _ <- newStablePtr =<< open (max 1 (length arguments))
  Holdfast.snapshot "held"
